<!-- A little of all that robots have and creatures do not. -->
<mujoco>
  <option density="1.2" viscosity="0.01" wind="1 0 0" cone="elliptic" impratio="5"/>
  <asset>
    <mesh name="wedge" vertex="-.15 -.1 -.03 .15 -.1 -.03 -.15 .1 -.03 .15 .1 -.03 -.1 0 .05 .1 0 .06"/>
    <hfield name="mound" nrow="3" ncol="3" size=".3 .3 .02 .1" elevation="0 0 0 0 1 0 0 0 0"/>
  </asset>
  <default>
    <joint axis="0 1 0" damping=".02" armature=".002"/>
    <geom solref=".01 1"/>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1" friction=".6"/>
    <geom type="hfield" hfield="mound" pos=".4 0 0"/>
    <site name="origin"/>
    <body name="trunk" pos="0 0 .16" gravcomp=".2">
      <freejoint/>
      <geom type="mesh" mesh="wedge"/>
      <site name="back" pos="0 0 .06"/>
      <body name="arm" pos=".15 0 0">
        <joint name="shoulder" range="-40 40" frictionloss=".05"/>
        <geom type="capsule" fromto="0 0 0 .1 0 -.08" size=".015"/>
        <body name="wheel" pos=".1 .04 -.08">
          <joint name="axle"/>
          <geom type="cylinder" size=".06 .015" zaxis="0 1 0" priority="1" friction=".9"/>
        </body>
      </body>
      <replicate count="2" offset="0 .16 0">
        <body name="leg" pos="-.15 -.08 0">
          <joint name="hip" range="-40 40" actuatorfrcrange="-1 1"/>
          <geom name="foot" type="ellipsoid" pos="-.03 0 -.08" size=".03 .02 .06"/>
        </body>
      </replicate>
      <body name="mast" pos="0 0 .08">
        <joint name="neck" type="ball" range="0 30"/>
        <geom size=".02" pos="0 0 .05"/>
      </body>
    </body>
    <body name="cart" pos="-.4 0 .03">
      <freejoint/>
      <geom type="box" size=".05 .05 .03" condim="1"/>
    </body>
  </worldbody>
  <contact><pair geom1="floor" geom2="foot0" friction=".3 .3"/></contact>
  <tendon>
    <fixed name="strap" stiffness="1" damping=".01" armature=".001" range="-.5 .5">
      <joint joint="shoulder" coef="1"/><joint joint="axle" coef=".1"/>
    </fixed>
  </tendon>
  <equality>
    <joint joint1="hip0" joint2="hip1" polycoef="0 .8 .1"/>
    <connect body1="cart" body2="trunk" anchor=".1 0 0"/>
  </equality>
  <actuator>
    <position joint="shoulder" kp="4" dampratio="1"/>
    <velocity joint="shoulder" kv=".1"/>
    <velocity joint="axle" kv=".1" forcerange="-.2 .2"/>
    <motor tendon="strap" gear=".2"/>
    <position joint="hip0" kp="3"/>
    <orientation joint="neck" kp=".1" kv=".01"/>
    <motor site="back" gear="1 0 0 0 0 .1"/>
    <adhesion body="cart" gain="3" ctrlrange="0 1"/>
  </actuator>
</mujoco>
