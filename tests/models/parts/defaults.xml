<mujocoinclude>
  <default>
    <geom density="700" contype="0" conaffinity="0"/>
    <default class="limb">
      <geom type="capsule" size="0.04 0.1 0.03"/>
      <joint armature="0.02" damping="0.3" stiffness="2" range="-80 100"/>
      <position kp="6" kv="0.2"/>
      <default class="slab"><geom type="box" zaxis="1 1 3"/></default>
      <default class="thin"><geom size="0.02"/><joint axis="1 0 1"/></default>
    </default>
  </default>
</mujocoinclude>
