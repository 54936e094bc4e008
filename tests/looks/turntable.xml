<!-- A hub that turns at 1 rad/s from its keyframe. It bears one wedge in two colours, a cylinder and an ellipsoid. -->
<mujoco>
  <asset>
    <mesh name="wedge" vertex="0 0 0  .3 0 0  0 .2 0  0 0 .4"/>
    <hfield name="hills" nrow="2" ncol="3" size="2 2 .05 .1" elevation="0 1 0 1 0 1"/>
  </asset>
  <default><geom contype="0" conaffinity="0"/></default>
  <worldbody>
    <geom type="hfield" hfield="hills"/>
    <body name="&lt;/script&gt;&lt;img src=x&gt;" pos="0 0 .5">
      <joint axis="0 0 1"/>
      <geom type="mesh" mesh="wedge" pos=".4 0 0" rgba="1 0 0 1"/>
      <geom type="mesh" mesh="wedge" pos="-.7 0 0" rgba="1 0 1 1"/>
      <geom type="cylinder" size=".1 .2" pos="0 .4 0" rgba="0 1 0 1"/>
      <geom type="ellipsoid" size=".1 .15 .2" pos="0 -.4 0" rgba="0 0 1 1"/>
    </body>
  </worldbody>
  <keyframe><key name="spin" qpos="0.5" qvel="1"/></keyframe>
</mujoco>
